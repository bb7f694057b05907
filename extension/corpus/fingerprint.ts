import { createCipheriv, hash, type CipherGCM } from 'node:crypto';
import { blockBytes } from './lines';

// A file's fingerprint is the SHA-256 of the GMAC tags of its 256 KiB blocks, under an all-zero key and nonce.
// GMAC runs ten times as fast as SHA-256, and on all cores, so indexing hashes a file as it goes at almost no cost.
// It shows any accidental change. It is no defence against a forger.

const zeros = Buffer.alloc(16);

function startTag(): CipherGCM {
  return createCipheriv('aes-128-gcm', zeros, zeros.subarray(0, 12));
}

function endTag(cipher: CipherGCM): string {
  cipher.final();
  return cipher.getAuthTag().toString('hex');
}

export function blockTag(block: Uint8Array): string {
  return endTag(startTag().setAAD(block));
}

/** `tags` is the tags in hexadecimal, joined. */
export function fingerprintOf(tags: string): string {
  return hash('sha256', Buffer.from(tags, 'hex'));
}

/** For a file that comes in pieces of any size. */
export class Fingerprinter {
  size = 0;
  private tags = '';
  private block = startTag();

  add(bytes: Uint8Array): void {
    for (let at = 0; at < bytes.length;) {
      const piece = bytes.subarray(at, at + blockBytes - (this.size % blockBytes));
      this.block.setAAD(piece);
      at += piece.length;
      this.size += piece.length;
      if (this.size % blockBytes > 0) continue;
      this.tags += endTag(this.block);
      this.block = startTag();
    }
  }

  finish(): string {
    return fingerprintOf(this.size % blockBytes > 0 ? this.tags + endTag(this.block) : this.tags);
  }
}
