import { enableCli } from '../support/clis.js';
import { gate, startModel } from '../support/model/index.js';

/** The conformance subject for a real CLI: each prompt names a step that the scripted model then takes. */
export function modelSubject(cli) {
  return { cli, start: (scratch) => startAgent(cli, scratch) };
}

async function startAgent(cli, scratch) {
  const steps = new Map();
  const model = await startModel((request) => {
    if (request.toolResults.length > 0 && !request.prompt) return `tool said: ${request.toolResults.join('\n')}`;
    const step = steps.get(request.lastUserText.match(/step-\d+;/g)?.at(-1)) ?? 'ok';
    return typeof step === 'function' ? step(request) : step;
  });
  enableCli(scratch, cli.name, model.url);

  /** A prompt that makes the model take this step. */
  function step(scripted) {
    const name = `step-${steps.size};`;
    steps.set(name, scripted);
    return name;
  }

  return {
    model,
    step,
    close: model.close,
    say: (text) => step(text),
    recall: () => step((request) => request.userTexts.join('\n')),
    echo: (text) => `${text} ${step((request) => request.lastUserText)}`,
    instructions: () => step((request) => request.system),
    write: (path, content) => step({ text: 'Let me write that.', write: { path, content } }),
    ask: (question, options) => step({ ask: { question, options } }),
    fail: (status) => step({ error: { status } }),
    spend: (usage) => step({ text: 'spent', usage }),
    hold() {
      const { opened, release } = gate();
      const text = step({ text: 'released', hold: opened });
      return { text, release, reached: () => model.waitFor((request) => request.prompt.includes(text)) };
    },
  };
}
