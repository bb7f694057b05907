import type { ContentIndex } from '../../corpus/content-index';
import type { Corpus } from '../../corpus/corpus';
import { placeIn } from '../../corpus/source-files';
import type { RolloutScores, ScoreResult, ScoreSet } from '../../domain/score-set';
import type { ScoringReport } from '../../domain/scoring-report';

/** Where a job keeps its results, and learns what an earlier job has done. */
export interface ScoreSink {
  /** Under the name that the user may have given it. */
  storedSet: () => ScoreSet;
  isScored: (row: number) => boolean;
  /** Whether the row has scores only for other images. */
  isStale: (row: number) => boolean;
  /** Whether the row's scores say which images they are of. */
  hasDigest: (row: number) => boolean;
  save: (results: RolloutScores[]) => void;
}

const saveMilliseconds = 1000;
const listedFailures = 5;

/** Counts a job's results, and saves them at most once a second, since a GPU gives hundreds in that time. */
export class Tally {
  readonly counts: Omit<ScoringReport, 'set' | 'device' | 'earlier' | 'stale' | 'seconds'> = {
    scored: 0,
    failed: 0,
    failures: [],
    transparent: 0,
    unseenImages: 0,
  };
  private readonly unsaved: RolloutScores[] = [];
  private savedAt = 0;

  constructor(
    private readonly corpus: Corpus,
    private readonly content: ContentIndex,
    private readonly sink: ScoreSink,
  ) {}

  record(rows: number[], outcomes: ScoreResult[], urgent = false): void {
    const { corpus, counts } = this;
    rows.forEach((row, at) => {
      const { error } = outcomes[at];
      this.unsaved.push({ rollout: this.content.ids.at(row), ...outcomes[at] });
      if (error === undefined) counts.scored++;
      else if (counts.failed++ < listedFailures) {
        counts.failures.push({ place: placeIn(corpus.fileOf(row), corpus.columns.line[row]), error });
      }
    });
    if (urgent || Date.now() - this.savedAt > saveMilliseconds) this.save();
  }

  save(): void {
    if (this.unsaved.length > 0) this.sink.save(this.unsaved.splice(0));
    this.savedAt = Date.now();
  }
}
