import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../domain/errors';
import { auditRows, nextVerdict, splitEvents } from '../../domain/evalset/audit';
import { briefOf, planSchema, type Plan, type Verdict } from '../../domain/evalset/plan';
import { auditNotes } from '../../domain/evalset/progress';
import { workOn, type Work } from '../../domain/evalset/votes';
import { lockFile } from '../../platform/file-lock';
import { backUpSet } from './backup';
import { votesOfSet, splitNamed, type EvalSet } from './eval-set';
import { layout, readStored, storedText } from './set-folder';

const waitMilliseconds = 20_000;

/** The briefs go with the plan, since annotators on a shared folder read theirs in place. */
export function planFiles(plan: Plan): [name: string, content: object][] {
  const briefs = plan.options.annotators.map((name): [string, object] => [
    layout.brief(name),
    briefOf(plan, name),
  ]);
  return [[layout.plan, plan], ...briefs];
}

/** Reads the plan anew under its lock, so that no other process's change is lost. It never yields with the lock held. */
function changePlan(folder: string, change: (set: EvalSet) => Plan): EvalSet {
  const lock = lockFile(join(folder, layout.plan), waitMilliseconds);
  try {
    const plan = change({ folder, plan: readStored(planSchema, join(folder, layout.plan)) });
    const draft = join(lock.folder, 'new');
    for (const [name, content] of planFiles(plan)) {
      writeFileSync(draft, storedText(content), { flush: true });
      renameSync(draft, join(folder, name));
    }
    backUpSet({ folder, set: plan.set });
    return { folder, plan };
  } finally {
    lock.release();
  }
}

export function readGuideline(path: string): string {
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new UserError(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
}

/** The text of the guideline's file, where it differs from the latest version. */
export function editedGuideline({ folder, plan }: EvalSet): string | undefined {
  const path = join(folder, layout.guideline);
  const text = existsSync(path) ? readGuideline(path) : '';
  return ['', plan.guidelines.at(-1)?.text.trim()].includes(text.trim()) ? undefined : text;
}

/** Makes an edited guideline the next version. */
export function publishGuideline(set: EvalSet): EvalSet {
  if (editedGuideline(set) === undefined) return set;
  return changePlan(set.folder, ({ folder, plan }) => {
    const [text, { guidelines }] = [editedGuideline({ folder, plan }), plan];
    return text ? { ...plan, guidelines: [...guidelines, { version: guidelines.length + 1, text }] } : plan;
  });
}

/** Ends an audit. Sending back passes on the lead's notes, and never the lead's labels. */
export function judgeSplit(
  { folder }: EvalSet,
  name: string,
  { accepted, note }: Pick<Verdict, 'accepted' | 'note'>,
): Verdict {
  const judged = changePlan(folder, ({ plan }) => {
    const split = splitNamed(plan, name);
    const setVotes = votesOfSet({ folder, plan });
    const votes = setVotes.of(split.annotator);
    const events = splitEvents(plan, split, votes);
    if (events === 0) throw new UserError(`${name} has no labels yet. Import them first.`);
    const work = (rows: number[]): Work[] =>
      rows.map((row) => workOn(votes, plan.rollouts[row], split.annotator));
    const sample = work(auditRows(plan, split));
    const needed = sample.every(({ skip }) => skip) ? work(split.rows) : sample;
    if (accepted && !needed.every(({ done }) => done))
      throw new UserError(
        `${name} cannot be accepted yet: ${split.annotator} has not labelled its audit sample.`,
      );
    const stepNotes = accepted ? [] : auditNotes(plan, split, setVotes.lead);
    const verdict = nextVerdict(split.verdicts.at(-1), { accepted, note: note.trim(), stepNotes, events });
    if (!verdict) return plan;
    if (!accepted && verdict.note === '' && verdict.stepNotes.length === 0)
      throw new UserError(`Write a note, so that ${split.annotator} knows what to mend.`);
    split.verdicts.push(verdict);
    return plan;
  });
  return splitNamed(judged.plan, name).verdicts.slice(-1)[0];
}
