import type { Job } from '../domain/job';
import { identityColumns, wordColumns, wordingColumns } from './content-keys';
import type { Corpus } from './corpus';
import { KeyColumn } from './key-column';
import { runPass } from './row-pass';
import { WordingSearch } from './wordings';
import { corpusWorkers } from './workers';

/** The second, slower index: it ties rows to labels and scores, and to each other. See identity.ts for the keys. */
export interface ContentIndex {
  ids: KeyColumn;
  questions: KeyColumn;
  /** For each file, its images as `identifyRows` lists them, some more than once. */
  images: string[];
  /** Every image path that rows name, one on each line, some more than once. */
  readonly imagePaths: string;
}

export async function indexContent(corpus: Corpus, job: Job): Promise<ContentIndex> {
  const { columns, notes } = await runPass(
    corpus,
    {
      kind: 'content',
      stage: 'Identifying rollouts',
      columnsFor: identityColumns,
      run: (batches) => corpusWorkers.map('identifyRows', batches, job.signal),
    },
    job,
  );
  const images = notes.map((ofFile) => ofFile.map(({ note }) => note).join('\n'));
  let imagePaths: string | undefined;
  return {
    ids: new KeyColumn(columns.ids),
    questions: new KeyColumn(columns.questions),
    images,
    get imagePaths() {
      return (imagePaths ??= images.join('\n').replace(/\t.*/g, ''));
    },
  };
}

export interface QuestionIndex {
  questions: KeyColumn;
  /** Ascending: the rows whose question or prompt contains one of these wordings, or is contained in one. */
  rowsOverlapping: (wordings: Buffer[]) => number[];
  /** Equal for rows of one policy model, and 0 where a row names none. */
  policies: Uint32Array;
}

/** What eval sets need to tell questions apart. It is quicker than the content index, which hashes every step. */
export async function indexQuestions(corpus: Corpus, job: Job): Promise<QuestionIndex> {
  const { columns, notes } = await runPass(
    corpus,
    {
      kind: 'wordings',
      stage: 'Grouping questions',
      columnsFor: wordingColumns,
      run: (batches) => corpusWorkers.map('readWordings', batches, job.signal),
    },
    job,
  );
  const texts = new KeyColumn(columns.wordings);
  const rows = notes.flatMap((ofFile, file) =>
    ofFile.flatMap(({ row, note }) => Array.from(note.rows, (at) => corpus.files[file].firstRow + row + at)),
  );
  let search: WordingSearch | undefined;
  return {
    questions: new KeyColumn(columns.questions),
    rowsOverlapping(wordings) {
      // The search has its own copy of the text, so the notes are let go.
      const built = (search ??= new WordingSearch(
        notes.splice(0).flatMap((ofFile) => ofFile.map(({ note }) => note)),
      ));
      const keys = wordings.flatMap((wording) =>
        [...built.overlapping(wording)].map((at) => texts.at(rows[at])),
      );
      return [...new Set(keys)].flatMap((key) => texts.rowsOf(key)).sort((a, b) => a - b);
    },
    policies: columns.policies,
  };
}

/** The words in each row's steps. */
export async function indexWords(corpus: Corpus, job: Job): Promise<Uint32Array> {
  const { columns } = await runPass(
    corpus,
    {
      kind: 'words',
      stage: 'Counting words',
      columnsFor: wordColumns,
      run: (batches) => corpusWorkers.map('countRowWords', batches, job.signal),
    },
    job,
  );
  return columns.words;
}
