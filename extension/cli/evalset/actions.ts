import { join, resolve } from 'node:path';
import { acceptMajorities, decideSteps, stepsOf, undoMajorities } from '../../app/evalset/adjudication';
import { votesOfSet, setNamed, splitNamed, type EvalSet } from '../../app/evalset/eval-set';
import { exportSet, frozenRollouts } from '../../app/evalset/export';
import { agreementOfFiles } from '../../app/evalset/file-agreement';
import { listSets } from '../../app/evalset/listing';
import { writePacks } from '../../app/evalset/packing';
import { checkNewSet, planSet } from '../../app/evalset/planning';
import { judgeSplit, publishGuideline, readGuideline } from '../../app/evalset/publishing';
import { setReport } from '../../app/evalset/report';
import { restoreSet } from '../../app/evalset/restoring';
import { importReturns, writeReturn } from '../../app/evalset/returns';
import { layout } from '../../app/evalset/set-folder';
import { assignmentAt, assignmentPath } from '../../app/evalset/assignment';
import { UserError } from '../../domain/errors';
import { auditRows } from '../../domain/evalset/audit';
import {
  describeExported,
  describeImported,
  describeOpenSteps,
  describeRestoredSet,
} from '../../domain/evalset/messages';
import { defaultGoldFromFile, defaultPlan } from '../../domain/evalset/options';
import { numberFor, planOptionsSchema } from '../../domain/evalset/plan';
import { isOpen } from '../../domain/evalset/settlement';
import { workOn } from '../../domain/evalset/votes';
import { labelNames, type StepLabel } from '../../domain/rollout';
import { plural } from '../../domain/wording';
import { writeAtomically } from '../../platform/atomic-file';
import type { CliContext } from '../context';
import type { CommonOptions } from '../options';
import { print, textTable, warn } from '../output';
import { agreementText, plannedText, reportText, stepsText, type ListedStep } from './printing';
import type { PlanFlags } from './plan-flags';

type Flags<Own> = CommonOptions & Own;

function guidelineIn(path: string): string {
  const text = readGuideline(path);
  if (text.trim() === '') throw new UserError(`${path} is empty.`);
  return text;
}

export async function plan(
  { workbench, open, job }: CliContext,
  paths: string[],
  flags: PlanFlags,
): Promise<void> {
  const options = planOptionsSchema.parse({
    ...flags,
    filter: flags.where,
    overlap: flags.overlap ?? Math.max(1, Math.min(defaultPlan.overlap, flags.annotators.length)),
    gold: flags.gold ?? (flags.goldFrom ? defaultGoldFromFile : defaultPlan.gold),
  });
  checkNewSet(workbench.project, options);
  const guideline = flags.guideline && guidelineIn(flags.guideline);
  const dataset = await open(paths, flags.scores);
  const isSame = flags.against?.map((path) => resolve(path)).join() === dataset.paths.join();
  const against = isSame ? dataset : flags.against && (await open(flags.against));
  const goldFrom = flags.goldFrom ? await open([flags.goldFrom]) : undefined;
  const planned = await planSet({ dataset, against, goldFrom, guideline }, options, job);
  print(flags, planned, plannedText(planned));
}

export function list({ workbench }: CliContext, flags: CommonOptions): void {
  const sets = listSets(workbench.project);
  const lines = sets.map(({ name, shares }) => `${name}: ${shares.map((each) => each.annotator).join(', ')}`);
  print(flags, sets, lines.join('\n') || `There is no eval set in ${workbench.project.folder}.`);
}

export async function guideline(
  { workbench }: CliContext,
  name: string,
  flags: Flags<{ from?: string }>,
): Promise<void> {
  let set = setNamed(workbench.project, name);
  if (flags.from) {
    await writeAtomically(join(set.folder, layout.guideline), guidelineIn(flags.from));
    set = publishGuideline(set);
  }
  const [latest] = set.plan.guidelines.slice(-1);
  const published = `The guideline is at version ${latest.version}. Annotators with packs need new ones.`;
  print(flags, latest, flags.from ? published : latest.text.trimEnd());
}

export async function pack(
  { workbench, job }: CliContext,
  name: string,
  flags: Flags<{ out: string; annotators?: string[]; force: boolean }>,
): Promise<void> {
  const packs = await writePacks(setNamed(workbench.project, name), flags, job);
  print(flags, { packs }, packs.join('\n'));
}

export async function unpack(
  { workbench, job }: CliContext,
  file: string,
  flags: CommonOptions,
): Promise<void> {
  const assignment = await (
    await import('../../app/evalset/unpacking')
  ).openPack(workbench.project, file, job);
  const { set, annotator } = assignment.brief;
  const text = `Unpacked the assignment of ${annotator} in ${set.name}. Run "PRM Lens: Open Eval Set…" to label it.`;
  print(flags, { set: set.name, annotator, path: assignmentPath(assignment) }, text);
}

export async function returnLabels(
  { workbench }: CliContext,
  name: string,
  flags: Flags<{ out: string; annotator?: string; force: boolean }>,
): Promise<void> {
  const shares = listSets(workbench.project).find((set) => set.name === name.normalize())?.shares;
  if (!shares) throw new UserError(`There is no eval set "${name}" in ${workbench.project.folder}.`);
  const fitting = shares.filter(({ annotator }) => annotator === (flags.annotator?.normalize() ?? annotator));
  if (fitting.length !== 1)
    throw new UserError(`Pass --annotator with one of: ${shares.map((each) => each.annotator).join(', ')}.`);
  const events = await writeReturn(assignmentAt([fitting[0].path]), flags.out, flags.force);
  print(flags, { events }, `Wrote ${plural(events, 'label event')} to ${flags.out}.`);
}

export async function importLabels(
  { workbench, job }: CliContext,
  name: string,
  files: string[],
  flags: CommonOptions,
): Promise<void> {
  const imported = await importReturns(setNamed(workbench.project, name), files, job);
  print(flags, imported, describeImported(imported));
}

export function status({ workbench }: CliContext, name: string, flags: CommonOptions): void {
  const report = setReport(setNamed(workbench.project, name));
  print(flags, report, reportText(report));
}

export function restore({ workbench }: CliContext, name: string, flags: CommonOptions): void {
  const restored = restoreSet(workbench.project, name);
  print(flags, restored, describeRestoredSet(restored));
}

function listed(
  set: EvalSet,
  steps: { row: number; step: number; votes: StepLabel[] }[],
  annotator?: string,
): ListedStep[] {
  const rollouts = frozenRollouts(set);
  return steps.map(({ row, step, votes }) => {
    const { question, answer, images, steps: texts } = rollouts[row];
    const paths = images.map((image) => join(set.folder, image));
    return {
      place: `${row + 1}.${step + 1}`,
      annotatorsNumber: annotator === undefined ? undefined : numberFor(set.plan, annotator, row),
      question,
      images: paths,
      answer,
      text: texts[step].text,
      votes,
    };
  });
}

export function audit(
  { workbench }: CliContext,
  name: string,
  splitName: string,
  flags: Flags<{ accept?: true; sendBack?: string }>,
): void {
  const set = setNamed(workbench.project, name);
  const split = splitNamed(set.plan, splitName);
  if (flags.accept || flags.sendBack !== undefined) {
    const verdict = judgeSplit(set, splitName, {
      accepted: !!flags.accept,
      note: flags.sendBack ?? '',
    });
    const sent = `Sent ${splitName} back. Unless you share a folder, give ${split.annotator} a new pack, which holds the notes.`;
    return print(flags, verdict, verdict.accepted ? `Accepted ${splitName}.` : sent);
  }
  const votes = votesOfSet(set).of(split.annotator);
  const rows = auditRows(set.plan, split);
  const steps = listed(
    set,
    rows.flatMap((row) =>
      workOn(votes, set.plan.rollouts[row], split.annotator).labels.map((label, step) => ({
        ...{ row, step },
        votes: label === null ? [] : [label],
      })),
    ),
    split.annotator,
  );
  const head = `The audit of ${splitName} has ${rows.length} of its ${plural(split.rows.length, 'rollout')}.`;
  print(flags, { steps }, `${head}\n${stepsText(steps)}`);
}

function parseDecision(text: string): [string, StepLabel] {
  const [place, word = ''] = text.split('=').map((part) => part.trim().toLowerCase());
  const entry = Object.entries(labelNames).find((spellings) => spellings.includes(word));
  if (entry) return [place, Number(entry[0]) as StepLabel];
  throw new UserError(`--decide ${text} needs a label after "=": positive, neutral, negative, 1, 0 or -1.`);
}

export function adjudicate(
  { workbench }: CliContext,
  name: string,
  flags: Flags<{ decide?: string[]; majority?: true; undoMajority?: true; open?: true }>,
): void {
  const set = setNamed(workbench.project, name);
  decideSteps(set, (flags.decide ?? []).map(parseDecision));
  const settled = (flags.decide?.length ?? 0) + (flags.majority ? acceptMajorities(set).settled : 0);
  const reopened = flags.undoMajority ? undoMajorities(set) : 0;
  const open = stepsOf(set).filter((step) => (flags.open ? isOpen(step) : step.state === 'disputed'));
  const steps = listed(set, open);
  const head = `${settled > 0 ? `Settled ${plural(settled, 'step')}. ` : ''}${reopened > 0 ? `Reopened ${plural(reopened, 'step')}. ` : ''}${flags.open ? 'Open' : 'Disputed'}: ${plural(steps.length, 'step')}.`;
  print(flags, { settled, reopened, steps }, `${head}\n${stepsText(steps)}`.trimEnd());
}

export async function exportLabels(
  { workbench, job }: CliContext,
  name: string,
  flags: Flags<{ out: string; leaveOut: boolean }>,
): Promise<void> {
  const set = setNamed(workbench.project, name);
  const open = !flags.leaveOut && describeOpenSteps(setReport(set));
  if (open) {
    throw new UserError(
      `${name} still has ${open}. See them with: prm-lens evalset adjudicate ${JSON.stringify(name)} --open. Or pass --leave-out to export the other rollouts.`,
    );
  }
  const exported = await exportSet(set, flags, job);
  print(flags, exported, describeExported(exported));
}

export async function agreement(
  { open, job }: CliContext,
  files: string[],
  flags: CommonOptions,
): Promise<void> {
  const datasets = [];
  for (const file of files) datasets.push(await open([file]));
  const result = await agreementOfFiles(datasets, job);
  for (const { name, unmatched, firstUnmatched } of result.annotators) {
    if (unmatched > 0)
      warn(
        `${name} has ${plural(unmatched, 'rollout')} that no other file has, by question, image paths and steps. The first: ${firstUnmatched}.`,
      );
    if (result.pairs.every(({ a, b, steps }) => steps === 0 || (a !== name && b !== name)))
      warn(`${name} shares no labelled step with another file.`);
  }
  const counts = result.annotators.map(({ name, rollouts, steps }) => [
    name,
    String(rollouts),
    String(steps),
  ]);
  print(
    flags,
    result,
    `${textTable([['Annotator', 'Rollouts', 'Steps'], ...counts])}\n\n${agreementText(result)}`,
  );
}
