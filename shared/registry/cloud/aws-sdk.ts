// All that we use of the AWS SDK. The bundler makes this file dist/aws.cjs, so import it only with import().
export { ECRClient, GetAuthorizationTokenCommand } from '@aws-sdk/client-ecr';
export { fromTokenFile } from '@aws-sdk/credential-provider-web-identity';
