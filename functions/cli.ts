#!/usr/bin/env node
import { serve } from '../shared/runtime/serve.js';
import { functions } from './list.js';

serve(functions);
