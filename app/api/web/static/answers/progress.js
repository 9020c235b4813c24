// How far a job has got, in words.

import { counted } from "../dom.js";

const roundedTo = (step, value) => step * Math.round(value / step);

/** The service's figure is a guess, so the longer the wait, the more coarsely it is told. */
function duration(seconds) {
  const minutes = seconds / 60;
  if (seconds < 8) return "a few seconds";
  if (seconds < 55) return `about ${roundedTo(10, seconds)} seconds`;
  if (minutes < 55) return `about ${counted(roundedTo(minutes < 10 ? 1 : 5, minutes), "minute")}`;
  return `about ${counted(roundedTo(minutes < 180 ? 0.5 : 1, minutes / 60), "hour")}`;
}

/** Such as "40% done, about 2 minutes left", or as much of that as is known. */
export function progressText({ progress, seconds_left: seconds }) {
  if (!progress) return "";
  const done = `${Math.round(100 * progress)}% done`;
  return seconds ? `${done}, ${duration(seconds)} left` : done;
}
