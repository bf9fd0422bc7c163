import { copilot } from '../../adapters/copilot/cli.ts';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';

conformance(modelSubject(copilot));
