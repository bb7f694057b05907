import { basename, join, resolve } from 'node:path';
import { DatabaseFile } from './database-file';
import { eventOrderMigration, labelTables, version1LabelViews } from './label-events';
import { LabelStore } from './label-store';
import { projectFolderName } from './project-finder';
import { RemeasurementBook } from './remeasurement-book';
import { samplingTables } from './sampling-tables';
import { ScoreBook } from './score-book';
import { imageDigestMigration, scoreTables, version1Views } from './score-tables';

/** What users make. Scores have a file of their own, so that a scoring job never holds up a label or swells a backup. */
export class Project {
  readonly folder: string;
  readonly labelsFile: DatabaseFile;
  readonly scoresFile: DatabaseFile;
  readonly labels: LabelStore;
  readonly scores: ScoreBook;
  private readonly remeasurementsCopy: DatabaseFile;

  /** `root` holds the `.prm-lens` folder, or is that folder. Nothing is created until something is stored. */
  constructor(root: string) {
    this.folder =
      basename(resolve(root)) === projectFolderName ? resolve(root) : resolve(root, projectFolderName);
    this.labelsFile = new DatabaseFile(join(this.folder, 'labels.db'), {
      migrations: [labelTables, eventOrderMigration],
      readOnlyViews: { 1: version1LabelViews },
      precious: true,
      remedy: 'Run "PRM Lens: Restore Labels from Backup" or "prm-lens labels restore".',
    });
    this.scoresFile = new DatabaseFile(join(this.folder, 'scores.db'), {
      migrations: [scoreTables + samplingTables, imageDigestMigration],
      readOnlyViews: { 1: version1Views },
      precious: false,
      remedy:
        'Move it away. Scores can be computed or imported again, and re-measurements come back from their backup.',
    });
    this.remeasurementsCopy = new DatabaseFile(join(this.folder, 'backups', 'remeasurements.db'), {
      migrations: [samplingTables],
      precious: false,
      remedy: 'Move it away. The next re-measuring writes it again.',
    });
    this.labels = new LabelStore(this.labelsFile);
    this.scores = new ScoreBook(this.scoresFile);
  }

  /** These cost a server's time, so unlike scores they have a backup. */
  get remeasurements(): RemeasurementBook {
    const book = new RemeasurementBook(this.scoresFile, new RemeasurementBook(this.remeasurementsCopy));
    book.restoreIfEmpty();
    return book;
  }

  close(): void {
    this.labels.releaseUndo();
    this.labelsFile.close();
    this.scoresFile.close();
    this.remeasurementsCopy.close();
  }
}
