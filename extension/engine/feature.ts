import type { z } from 'zod';
import type { LiveDataset } from '../app/browse/live-dataset';
import type { Dataset } from '../app/dataset';
import type { Workbench } from '../app/workbench';
import type { Job } from '../domain/job';
import type { Call } from '../protocol/call';
import type { TreeNode } from '../protocol/views';
import type { Session } from './session';

export interface CallContext {
  session: Session;
  workbench: Workbench;
  job: Job;
  /** The id of the editor that the call is about, or empty. */
  editor: string;
  /** The editor that the call is about. Reading it fails where there is none. */
  readonly live: LiveDataset;
  /** That editor's whole data set, once it is indexed. */
  dataset: () => Promise<Dataset>;
  /** Its latest snapshot, which may be a part. Browsing and labelling do not wait for the indexing. */
  snapshot: () => Promise<Dataset>;
}

type Handlers<Calls> = {
  [Name in keyof Calls]: Calls[Name] extends Call<infer Schema, infer Result>
    ? (params: z.output<Schema>, context: CallContext) => Result | Promise<Result>
    : never;
};

export interface EngineFeature<Calls> {
  handlers: Handlers<Calls>;
  /** Side-bar nodes under an open data set, and at the top level. They are asked for often, so they must be cheap. */
  datasetNodes?: (dataset: Dataset) => TreeNode[] | Promise<TreeNode[]>;
  projectNodes?: (workbench: Workbench) => TreeNode[] | Promise<TreeNode[]>;
}
