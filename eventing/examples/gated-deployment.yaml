# For a cluster with no MutatingAdmissionPolicy: the template carries the gate and its label itself.
# Apply eventing/gates/safety-net as well, which otherwise comes with the policy.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    # Not the gate's label, whose value changes when the pod is released.
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        multiarch.openshift.io/scheduling-gate: gated
    spec:
      schedulingGates:
        - name: multiarch.openshift.io/scheduling-gate
      containers:
        - name: web
          image: registry.example.com/shop/web:1.0
