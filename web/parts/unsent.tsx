import { counted } from '../ui/format.ts';
import { Notice } from '../ui/notice.tsx';
/** For a dialog that takes work as it is. */
export function Unsent({ count = 0 }: { count?: number }) {
  return count > 0 && <Notice>{`You have ${counted(count, 'comment')} on it that nobody has been sent.`}</Notice>;
}
