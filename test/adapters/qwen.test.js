import { qwen } from '../../adapters/qwen/cli.ts';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';

conformance(modelSubject(qwen));
