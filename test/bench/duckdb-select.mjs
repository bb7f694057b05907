// The BIS export as one DuckDB query on all cores: node duckdb-select.mjs FOLDER OUT RATIO ALPHA exact|loose
import { DuckDBInstance } from '@duckdb/node-api';

const [folder, out, ratio, alpha, mode] = process.argv.slice(2);
// Numbering the lines slows DuckDB's reading much. The loose query leaves ties and the output's order to chance.
const exact = mode === 'exact';
const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

// It is spared what only we do: Python's separators and white space, bad lines' causes, an index and hashes.
const query = `
  COPY (
    WITH rollouts AS (
      SELECT filename, ${exact ? 'ordinality' : 0} AS position, image, coalesce(nullif(question_orig, ''), question) AS question,
        steps_with_score AS steps,
        list_transform(steps_with_score, lambda s: s.score) AS scores
      FROM read_json(${quoted(`${folder}/*.jsonl`)}, format = 'newline_delimited', filename = true, ignore_errors = true,
        columns = {
          image: 'JSON', question: 'VARCHAR', question_orig: 'VARCHAR',
          steps_with_score: 'STRUCT(step VARCHAR, score DOUBLE)[]'
        }) ${exact ? 'WITH ORDINALITY' : ''}
    ), terms AS (
      SELECT *, list_filter(scores, lambda s: s > 0) AS positives, len(positives) / list_count(scores) AS p
      FROM rollouts WHERE list_count(scores) > 0
    ), kept AS (
      SELECT filename, position, image, question, steps FROM terms
      QUALIFY row_number() OVER (
        PARTITION BY filename
        ORDER BY (p * (1 - p) + ${Number(alpha)}::DOUBLE) * coalesce(list_avg(positives), 1) DESC, position
      ) <= greatest(1, floor(count(*) OVER (PARTITION BY filename) * ${Number(ratio)}::DOUBLE))
    )
    SELECT image, [
      json_object('from', 'human', 'value', 'Question: ' || trim(question) || e'\\nProcess: ' ||
        array_to_string(list_transform(steps, lambda s: trim(s.step) || '<prm>'), e'\\n\\n')),
      json_object('from', 'gpt', 'value', list_transform(steps, lambda s: (s.score > 0)::DOUBLE))
    ] AS conversations
    FROM kept WHERE image IS NOT NULL ${exact ? 'ORDER BY filename, position' : ''}
  ) TO ${quoted(out)} (FORMAT json)`;

await (await (await DuckDBInstance.create()).connect()).run(query);
