/** An image that goes with a request, and the limits on how many go together. */

import type { Cli } from '../../adapters/common/adapter.ts';
import { MAX_REQUEST_IMAGE_BYTES, MAX_REQUEST_IMAGES, SquadError } from '../base/index.ts';

/** What a job's record keeps of an image. Its bytes are stored apart, under their digest. */
export interface JobImage {
  digest: string;
  /** The name of the file that it came from. */
  name: string;
  media_type: string;
  bytes: number;
  /** The id of the steer message that brought the image into a running turn. */
  steer?: string;
}

/** An image on its way into the store. It has no `base64` if the session has its bytes already. */
export interface RequestImage extends JobImage {
  base64?: string;
}

export function totalBytes(images: JobImage[]): number {
  return images.reduce((sum, { bytes }) => sum + bytes, 0);
}

export function fitTogether(images: JobImage[]): boolean {
  return images.length <= MAX_REQUEST_IMAGES && totalBytes(images) <= MAX_REQUEST_IMAGE_BYTES;
}

/** Throws if the images are too many or too large for one request. `whose` begins the message, as in "The request". */
export function checkFitTogether(images: JobImage[], whose: string, hint: string): void {
  if (fitTogether(images)) return;
  const [has, limit] =
    images.length > MAX_REQUEST_IMAGES
      ? [images.length, MAX_REQUEST_IMAGES]
      : [`${totalBytes(images).toLocaleString('en')} bytes of`, `${MAX_REQUEST_IMAGE_BYTES / 1e6} MB`];
  throw new SquadError('input_too_large', `${whose} ${has} images; the limit is ${limit}.`, hint);
}

export function checkTakesImages({ label, capabilities }: Cli): void {
  if (capabilities.images) return;
  throw new SquadError('images_unsupported', `${label} takes no images.`, 'Use another CLI, or leave the images out.');
}
