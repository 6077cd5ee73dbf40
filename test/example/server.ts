import { serve } from 'kube-sluice/server';
import { cordonUntil } from './cordon-until.js';

serve([cordonUntil]);
