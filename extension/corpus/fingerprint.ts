import { createCipheriv, hash } from 'node:crypto';

// A file's fingerprint is the SHA-256 of the GMAC tags of its 256 KiB blocks, under an all-zero key and nonce.
// GMAC runs ten times as fast as SHA-256, and on all cores, so indexing hashes a file as it goes at almost no cost.
// It shows any accidental change. It is no defence against a forger.

const zeros = Buffer.alloc(16);

export function blockTag(block: Uint8Array): string {
  const cipher = createCipheriv('aes-128-gcm', zeros, zeros.subarray(0, 12)).setAAD(block);
  cipher.final();
  return cipher.getAuthTag().toString('hex');
}

/** `tags` is the tags in hexadecimal, joined. */
export function fingerprintOf(tags: string): string {
  return hash('sha256', Buffer.from(tags, 'hex'));
}
