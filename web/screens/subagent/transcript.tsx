/** A turn's log: its text as Markdown, with each run of tool calls folded into one line. */

import { useMemo, useState } from 'react';
import { Link } from 'wouter';
import type { Log } from '../../data/log.ts';
import { paths } from '../../data/paths.ts';
import type { Turn } from '../../data/types.ts';
import { Output } from '../../parts/checks.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { withJsonAsCode, withoutChoiceBlocks } from '../../text/readable.ts';
import { counted, revealed } from '../../ui/format.ts';
import { Icon } from '../../ui/icon.tsx';
import { Words } from '../../ui/notice.tsx';
import { StatusSign } from '../../ui/status.tsx';
import { Steer } from './prompt.tsx';

interface Call {
  number: number;
  name: string;
  summary: string;
  end?: { ok: boolean; output: string };
}

type Block = { number: number } & ({ type: 'text' | 'notice'; text: string } | { type: 'calls'; calls: Call[] });

function blocksOf({ entries }: Log): Block[] {
  const blocks: Block[] = [];
  const open = new Map<string, Call>();
  for (const entry of entries) {
    const last = blocks.at(-1);
    if (entry.type === 'tool_end') Object.assign(open.get(entry.id) ?? {}, { end: entry });
    else if (entry.type === 'tool_start') {
      const call = { ...entry };
      open.set(entry.id, call);
      if (last?.type === 'calls') last.calls.push(call);
      else blocks.push({ number: entry.number, type: 'calls', calls: [call] });
    } else if (entry.text.trim()) blocks.push(entry);
  }
  return blocks;
}

const isAsk = (block: Block) => block.type === 'notice' && block.text.startsWith('Asks: ');

const tellsOf = (block: Block, steer: Turn) => block.type === 'notice' && block.text.includes(steer.job_id);

const squeezed = (text: string) => text.replace(/\s+/g, '');

export function Transcript({ log, turn, steers }: { log: Log; turn: Turn; steers: Turn[] }) {
  const { job_id, finished_at, checks, error, reason, choices } = turn;
  const isOver = finished_at !== null;
  const { reply = '', isCut } = log;
  const blocks = useMemo(() => blocksOf(log), [log]);
  // The log has the reply as it was printed, unless it came too fast or the CLI prints none.
  const lacksReply = useMemo(
    () =>
      !squeezed(blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')).includes(
        squeezed(reply.replace(/…$/, '')),
      ),
    [blocks, reply],
  );
  // The last round of checks has a place of its own.
  const last = blocks.findLast(({ type }) => type !== 'notice');
  const shownBelow =
    isOver && checks && last?.type === 'calls' && last.calls.every(({ name }) => name === 'check') && last;
  const end = blocks.at(-1);
  const isRepeated =
    end?.type === 'notice' && ([error?.message, reason].includes(end.text) || (choices.length > 0 && isAsk(end)));
  const readable = (text: string) => withJsonAsCode(blocks.some(isAsk) ? withoutChoiceBlocks(text) : text);
  const whole = <Link href={paths.details(job_id)}>The job's details</Link>;
  return (
    <>
      {isCut && <p className="log-notice">Earlier output is left out here. {whole} have what is kept.</p>}
      {steers.map(
        (steer) => !blocks.some((block) => tellsOf(block, steer)) && <Steer key={steer.job_id} turn={steer} />,
      )}
      {blocks.map((block) => {
        const steer = steers.find((one) => tellsOf(block, one));
        if (steer) return <Steer key={block.number} turn={steer} />;
        if (block === shownBelow || (block === end && isRepeated)) return null;
        if (block.type === 'calls') return <Calls key={block.number} calls={block.calls} isOver={isOver} />;
        if (block.type === 'text') return <Markdown key={block.number}>{readable(block.text)}</Markdown>;
        return (
          <p key={block.number} className="log-notice">
            <Words>{block.text}</Words>
          </p>
        );
      })}
      {lacksReply && <Markdown>{readable(reply)}</Markdown>}
      {lacksReply && reply.endsWith('…') && <p className="log-notice">{whole} have the whole reply.</p>}
    </>
  );
}

function Calls({ calls, isOver }: { calls: Call[]; isOver: boolean }) {
  const [isOpen, setOpen] = useState(false);
  const failed = calls.filter(({ end }) => end?.ok === false).length;
  const now = !isOver && calls.findLast(({ end }) => !end);
  const shown = now || (calls.length === 1 && calls[0]);
  return (
    <details className="calls" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        <span className="calls-count">{counted(calls.length, 'tool call')}</span>
        <span className="clip grow muted">
          {shown ? `${shown.name} ${shown.summary}` : [...new Set(calls.map(({ name }) => name))].join(', ')}
        </span>
        {failed > 0 && <span className="bad">{failed} failed</span>}
        {now && <StatusSign state="running" />}
      </summary>
      {isOpen &&
        calls.map(({ number, name, summary, end }) => (
          <div key={number} className="call">
            <div className="call-head">
              <StatusSign state={end ? (end.ok ? 'done' : 'failed') : isOver ? 'unknown' : 'running'} />
              <strong>{name}</strong>
              <code>{revealed(summary)}</code>
            </div>
            {end?.output && <Output>{end.output}</Output>}
          </div>
        ))}
    </details>
  );
}
