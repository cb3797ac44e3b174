// The bearer token, which this tab alone remembers.

const KEY = 'cascade-token';
const dialog = /** @type {HTMLDialogElement} */ (document.getElementById('token-dialog'));
const input = /** @type {HTMLInputElement} */ (dialog.querySelector('input'));

export function token() {
  return sessionStorage.getItem(KEY) || '';
}

export function askForToken() {
  input.value = token();
  dialog.returnValue = '';
  dialog.showModal();
}

/** @param {() => void} changed */
export function watchToken(changed) {
  dialog.addEventListener('close', () => {
    if (dialog.returnValue !== 'save') return;
    sessionStorage.setItem(KEY, input.value.trim());
    changed();
  });
}
