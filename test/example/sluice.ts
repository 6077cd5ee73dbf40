import { main } from 'kube-sluice/cli';
import { cordonUntil } from './cordon-until.js';

await main([cordonUntil]);
