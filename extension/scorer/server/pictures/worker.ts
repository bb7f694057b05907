import workerpool from 'workerpool';
import { encodePicture, greyPicture } from './encoding';

workerpool.worker({ encodePicture, greyPicture });
// Ctrl+C reaches the whole process group. The parent decides what it means.
process.on('SIGINT', () => undefined);
