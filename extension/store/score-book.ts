import type { RolloutId } from '../domain/rollout';
import type { RolloutScores, ScoreOutcome, ScoreSet } from '../domain/score-set';
import type { DatabaseFile } from './database-file';

export const scoreTables = `
  CREATE TABLE score_sets (
    id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL, kind TEXT NOT NULL, meaning TEXT
  ) STRICT;
  -- A replaced row gets a new seq, so that a reader can follow the table by seq alone.
  CREATE TABLE scores (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    score_set INTEGER NOT NULL REFERENCES score_sets,
    rollout TEXT NOT NULL,
    scores TEXT,
    error TEXT,
    UNIQUE (rollout, score_set)
  ) STRICT;
`;

type SetRow = Omit<ScoreSet, 'meaning'> & { meaning: string | null };
type OutcomeRow = { scores: string | null; error: string | null };

function setOf({ key, name, kind, meaning }: SetRow): ScoreSet {
  return { key, name, kind, meaning: meaning ?? undefined };
}

function outcomeOf({ scores, error }: OutcomeRow): ScoreOutcome {
  return scores === null ? { error: error ?? '' } : { scores: JSON.parse(scores) as number[] };
}

/** Model scores, by score set and rollout. */
export class ScoreBook {
  constructor(private readonly file: DatabaseFile) {}

  /** Newest first. */
  sets(): ScoreSet[] {
    return (
      this.file.read((database) =>
        database.prepare<[], SetRow>('SELECT * FROM score_sets ORDER BY id DESC').all().map(setOf),
      ) ?? []
    );
  }

  /** A number that grows whenever any process stores scores. */
  revision(): number {
    return (
      this.file.read((database) =>
        database.prepare<[], number>('SELECT max(seq) FROM scores').pluck().get(),
      ) ?? 0
    );
  }

  save(set: ScoreSet, results: Iterable<RolloutScores>): void {
    this.file.write((database) => {
      const id = database
        .prepare(
          'INSERT INTO score_sets (key, name, kind, meaning) VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET name = excluded.name RETURNING id',
        )
        .pluck()
        .get(set.key, set.name, set.kind, set.meaning ?? null);
      const insert = database.prepare(
        'REPLACE INTO scores (score_set, rollout, scores, error) VALUES (?, ?, ?, ?)',
      );
      for (const { rollout, scores, error } of results)
        insert.run(id, rollout, scores ? JSON.stringify(scores) : null, error ?? null);
    });
  }

  remove(key: string): void {
    this.file.write((database) => {
      database
        .prepare('DELETE FROM scores WHERE score_set = (SELECT id FROM score_sets WHERE key = ?)')
        .run(key);
      database.prepare('DELETE FROM score_sets WHERE key = ?').run(key);
    });
  }

  /** What each score set says of one rollout. */
  scoresOf(rollout: RolloutId): ({ set: ScoreSet } & ScoreOutcome)[] {
    const query = 'SELECT * FROM scores JOIN score_sets ON id = score_set WHERE rollout = ? ORDER BY id DESC';
    const rows = this.file.read((database) =>
      database.prepare<[string], SetRow & OutcomeRow>(query).all(rollout),
    );
    return (rows ?? []).map((row) => ({ set: setOf(row), ...outcomeOf(row) }));
  }

  /** A set's results that were stored after `seq`, in order. Paging keeps the file unlocked for a running scorer. */
  page(key: string, seq: number): ({ seq: number } & RolloutScores)[] {
    const query = `SELECT seq, rollout, scores, error FROM scores
      WHERE seq > ? AND score_set = (SELECT id FROM score_sets WHERE key = ?) ORDER BY seq LIMIT 5000`;
    const rows = this.file.read((database) =>
      database
        .prepare<[number, string], OutcomeRow & { seq: number; rollout: RolloutId }>(query)
        .all(seq, key),
    );
    return (rows ?? []).map((row) => ({ seq: row.seq, rollout: row.rollout, ...outcomeOf(row) }));
  }
}
