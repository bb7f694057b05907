import { availableParallelism } from 'node:os';
import workerpool from 'workerpool';
import { messageOf, UserError } from '../../../domain/errors';
import { bundlePath } from '../../../platform/folders';
import { picturesOf } from '../../images/picture-files';
import type { ImageRecipe } from '../../prompts/protocol';
import type { Picture } from './encoding';

/** Makes the pictures that servers are sent. sharp is not safe in a thread that comes and goes, so processes do it. */
export class PictureEncoders {
  private readonly pool = workerpool.pool(bundlePath('picture-worker.js'), {
    maxWorkers: Math.min(8, Math.ceil(availableParallelism() / 2)),
    workerType: 'process',
    forkOpts: { serialization: 'advanced', env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' } },
  });

  encode(images: Uint8Array[], recipe: ImageRecipe, unit?: number): Promise<Picture[]> {
    return Promise.all(
      picturesOf(images, recipe).map((files) => this.run<Picture>('encodePicture', [files, recipe, unit])),
    );
  }

  /** A data URL, for probes. */
  grey(width: number, height: number): Promise<string> {
    return this.run('greyPicture', [width, height]);
  }

  close(): void {
    void this.pool.terminate(true);
  }

  private async run<Result>(task: string, args: unknown[]): Promise<Result> {
    try {
      return (await this.pool.exec(task, args)) as Result;
    } catch (error) {
      const [cause] = messageOf(error).split('\n');
      throw new UserError(
        (error as Error).name === 'UserError' ? cause : `The image decoder stopped: ${cause}`,
      );
    }
  }
}
