import { gemini } from '../../adapters/gemini/cli.ts';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';

conformance(modelSubject(gemini));
