import { droid } from '../../adapters/droid/cli.ts';
import { conformance } from './conformance.js';
import { modelSubject } from './model-subject.js';

conformance(modelSubject(droid));
