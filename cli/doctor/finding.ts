import { COMMAND_WORDING } from '../../client/wording.ts';
import { problemOf, textInWords } from '../../engine/base/index.ts';

export interface Finding {
  /** A `problem` keeps work from being done. A `warning` may cost money or work. A `note` is only worth knowing. */
  level: 'ok' | 'note' | 'warning' | 'problem';
  subject: string;
  message: string;
  fix?: string;
}

export function about(subject: string) {
  const finding = (level: Finding['level'], message: string, fix?: string): Finding => ({
    level,
    subject,
    message: textInWords(message, COMMAND_WORDING),
    fix: fix && textInWords(fix, COMMAND_WORDING),
  });
  return {
    ok: (message: string) => finding('ok', message),
    note: (message: string, fix?: string) => finding('note', message, fix),
    warning: (message: string, fix: string) => finding('warning', message, fix),
    problem: (message: string, fix: string) => finding('problem', message, fix),
    refusal: (error: unknown) => finding('problem', problemOf(error).message, problemOf(error).hint),
  };
}
