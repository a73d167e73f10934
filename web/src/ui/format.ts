const whole = new Intl.NumberFormat("en");
const compact = new Intl.NumberFormat("en", { notation: "compact" });
const brief = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const moment = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const grouped = (number: number): string => whole.format(number);
export const roughly = (number: number): string => compact.format(number);
export const localTime = (iso: string): string => moment.format(new Date(iso));
export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(seconds: number): string {
  if (seconds > 0 && seconds < 1) return `${brief.format(seconds * 1000)} ms`;
  if (seconds < 120) return `${brief.format(seconds)} s`;
  if (seconds < 7200) return `${brief.format(seconds / 60)} min`;
  return seconds < 172_800 ? `${brief.format(seconds / 3600)} h` : `${brief.format(seconds / 86_400)} days`;
}

export const milliseconds = (count: number): string => (count < 1 ? "under 1 ms" : duration(count / 1000));

export function bytes(count: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(count, 1)) / 10));
  return `${brief.format(count / 1024 ** power)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}
