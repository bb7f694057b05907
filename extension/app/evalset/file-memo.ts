import { LRUCache } from 'lru-cache';
import { fileState } from '../../corpus/file-state';

/** What was read from files that other people may write, kept for as long as each stays as it is. */
export class FileMemo<Value, Context = void> {
  private readonly entries = new LRUCache<string, { signature?: string; value: Value }>({ max: 200 });

  constructor(private readonly read: (path: string, context: Context) => Value) {}

  get(path: string, context: Context): Value {
    const signature = fileState(path)?.signature;
    const entry = this.entries.get(path);
    if (entry && entry.signature === signature) return entry.value;
    const value = this.read(path, context);
    this.entries.set(path, { signature, value });
    return value;
  }

  /** For a writer that knows what the file holds now. */
  set(path: string, value: Value): void {
    this.entries.set(path, { signature: fileState(path)?.signature, value });
  }
}
