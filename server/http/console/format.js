// How values are written for people.

/** @param {Model} model */
export function versionName(model) {
  return model.version ? `${model.name}@${model.version}` : model.name;
}

/** @param {Size | undefined} value */
export function size(value) {
  return value && `${value.width}×${value.height}`;
}

/** @param {number | string} value */
export function count(value) {
  return Number(value).toLocaleString('en');
}

/**
 * @param {number | string} value
 * @param {string} noun
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${Number(value) === 1 ? '' : 's'}`;
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} value */
export function score(value) {
  return String(Number(value.toPrecision(Math.abs(value) < 1000 ? 3 : 5)));
}

/** @param {number | string} value */
export function bytes(value) {
  const number = Number(value);
  if (number < 1e6) return `${(number / 1e3).toFixed(1)} kB`;
  return number < 1e9 ? `${(number / 1e6).toFixed(1)} MB` : `${(number / 1e9).toFixed(2)} GB`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

/** @param {string | undefined} timestamp */
export function time(timestamp) {
  return timestamp &&
    new Date(timestamp).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

/** @param {string} name "lbp", or "FEATURE_FAMILY_LBP". */
export function family(name) {
  const word = name.replace('FEATURE_FAMILY_', '').toUpperCase();
  return word.length <= 3 ? word : word[0] + word.slice(1).toLowerCase();
}

/** @param {string} text Becomes one word of a POSIX shell. */
export function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replace(/'/g, "'\\''")}'`;
}
