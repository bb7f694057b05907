import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { get, type Get } from '../../platform/network';

interface Token {
  value: string;
  /** The variable or the file that holds it. */
  source: string;
}

const howToSignIn = 'run "hf auth login" or set HF_TOKEN';

/** The variables and the file that huggingface_hub reads. */
function findToken(): Token | undefined {
  const { env } = process;
  const home = env.HF_HOME || join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  const file = env.HF_TOKEN_PATH || join(home, 'token');
  const variable = ['HF_TOKEN', 'HUGGING_FACE_HUB_TOKEN'].find((name) => env[name]);
  const text = variable ? env[variable] : existsSync(file) ? readFileSync(file, 'utf8') : undefined;
  return text?.trim() ? { value: text.trim(), source: variable ?? file } : undefined;
}

/** Asks the hub with the user's token, and words its refusals by what became of that token. */
export class HubAccess {
  readonly url = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  private readonly token = findToken();
  private tokenRejected = false;

  /** The hub answers 401 to a stale token even where none is needed, so it is then asked without. */
  readonly get: Get = async (url, options) => {
    if (this.token && !this.tokenRejected) {
      const headers = { ...options.headers, Authorization: `Bearer ${this.token.value}` };
      const response = await get(url, { ...options, headers });
      if (response.status !== 401) return response;
      await response.body?.cancel();
      this.tokenRejected = true;
    }
    return get(url, options);
  };

  /** For a model that cannot be listed. The hub does not tell a private one from one that does not exist. */
  explainHidden(id: string, status: number): string {
    const refusal = `${id} is no folder here, and the hub refused it (${status}). Check the name.`;
    return `${refusal} If the model is private, ${this.tokenAdvice()}.`;
  }

  /** For a model that is listed, and whose files are refused. */
  explainGated(id: string, status: number): string {
    const terms = `Accept its terms at ${this.url}/${id}, and wait for its authors' approval if they ask for that.`;
    return `${id} is gated: the hub refused its files (${status}). ${terms} Also, ${this.tokenAdvice()}.`;
  }

  private tokenAdvice(): string {
    if (!this.token) return `it needs a token: ${howToSignIn}`;
    if (this.tokenRejected)
      return `it needs a new token, since the token in ${this.token.source} was rejected: ${howToSignIn}`;
    return `check that the token in ${this.token.source} belongs to an account with access, and is allowed to read it`;
  }
}
