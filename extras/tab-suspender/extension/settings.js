/** @import { Settings } from "./types" */

/** @type {Settings} */
export const DEFAULTS = { automatic: true, keepLoaded: 10, idleMinutes: 15, keepList: [] };

/**
 * An address's host as the keep list holds it, or null if it is not a web address.
 * @param {string} address
 */
export function hostOf(address) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return null;
  return new URL(address).hostname.replace(/\.$/, "");
}

/**
 * Reads sites or whole addresses. It throws at any other entry, which would silently keep nothing.
 * @param {string} text
 */
export function parseKeepList(text) {
  const hosts = (text.match(/[^\s,;]+/g) ?? []).map((entry) => {
    const address = entry.replace(/(^|:\/\/)\*?\./, "$1");
    const host = hostOf(address.includes("://") ? address : `http://${address}`);
    if (host === null || !/^([\w-]+(\.[\w-]+)*|\[.+\])$/.test(host)) {
      throw new Error(`“${entry}” is not a site. Write it like example.org.`);
    }
    return host;
  });
  return [...new Set(hosts)];
}
