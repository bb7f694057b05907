export interface SourceFile {
  /** The name of the source, for rows that do not name their own. The shards of one Parquet split share theirs. */
  name: string;
  /** The user's file. The sources in one archive share theirs. */
  path: string;
  /** The source's name inside that archive. */
  member?: string;
  /** The JSON Lines that are read: the user's file itself, unless that has to be unpacked or mapped. */
  linesPath: string;
  /** What the lines of `linesPath` are in the user's file, if not lines. */
  unit?: 'line' | 'record';
  /** The folder or archive with the images that came inside the user's file. */
  ownImages?: string;
}
