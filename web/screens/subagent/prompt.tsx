import { useState } from 'react';
import { useOperation } from '../../data/queries.ts';
import type { Turn } from '../../data/types.ts';
import { Markdown } from '../../text/markdown.tsx';
import { Button } from '../../ui/action.tsx';
import { Facts } from '../../ui/page.tsx';
import { When } from '../../ui/time.tsx';

const FOLDED_PROMPT_CHARS = 1200;

export function Prompt({ text, at, kind = 'Request' }: { text: string; at: string; kind?: string }) {
  const [isWhole, setWhole] = useState(false);
  const isFolded = !isWhole && text.length > FOLDED_PROMPT_CHARS;
  return (
    <div className="prompt">
      <Facts items={[<strong key="who">{kind}</strong>, <When key="time" at={at} />]} />
      <Markdown>{isFolded ? `${text.slice(0, FOLDED_PROMPT_CHARS / 2)}…` : text}</Markdown>
      {isFolded && (
        <Button look="plain" onClick={() => setWhole(true)}>
          Show all
        </Button>
      )}
    </div>
  );
}

/** A message that has joined a running turn. */
export function Steer({ turn: { job_id, prompt, created_at } }: { turn: Turn }) {
  const whole = useOperation('jobs.skim', { job_id }, { version: 0 }).data?.prompt;
  return <Prompt kind="Steer" text={whole ?? prompt} at={created_at} />;
}
