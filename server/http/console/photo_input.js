// The three ways in which a photo arrives: picked, dropped or pasted.

import { h } from './dom.js';

/**
 * Listens to the whole page until `signal` is aborted.
 * @param {(file: File) => void} take
 * @param {AbortSignal} signal
 * @returns {HTMLInputElement} A hidden input, whose click opens the browser's picker.
 */
export function acceptPhotos(take, signal) {
  /**
   * @param {Event} event
   * @param {{files: FileList | null} | null} source
   */
  const takeFirst = (event, source) => {
    if (!source || !source.files || source.files.length === 0) return;
    event.preventDefault();
    take(source.files[0]);
  };
  /** @param {boolean} dragging */
  const highlight = (dragging) => document.body.classList.toggle('dragging', dragging);

  addEventListener('dragover', (event) => {
    event.preventDefault();
    highlight(true);
  }, { signal });
  addEventListener('dragleave', () => highlight(false), { signal });
  addEventListener('drop', (event) => {
    event.preventDefault();
    highlight(false);
    takeFirst(event, event.dataTransfer);
  }, { signal });
  document.addEventListener('paste', (event) => takeFirst(event, event.clipboardData), { signal });

  const picker = h('input', { type: 'file', accept: 'image/*,.pgm,.ppm', hidden: true });
  picker.addEventListener('change', (event) => {
    takeFirst(event, picker);
    picker.value = ''; // Or picking the same file again would do nothing.
  });
  return picker;
}
