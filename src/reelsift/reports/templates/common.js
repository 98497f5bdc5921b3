"use strict";

// Children that are strings become text, so nothing from a table is ever read as HTML.
function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const byId = (id) => document.getElementById(id);
const count = (number) => Math.round(number).toLocaleString("en");

function span(seconds) {
  const [unit, length] = seconds >= 3600 ? ["h", 3600] : seconds >= 60 ? ["min", 60] : ["s", 1];
  return `${(seconds / length).toFixed(1)} ${unit}`;
}

// A thumbnail holds six frames side by side, and the pointer's place picks one.
document.addEventListener("pointermove", ({ target, clientX }) => {
  if (!target.classList?.contains("thumb")) return;
  const { left, width } = target.getBoundingClientRect();
  target.style.backgroundPositionX = `${20 * Math.max(0, Math.min(5, Math.floor((6 * (clientX - left)) / width)))}%`;
});
document.addEventListener("pointerout", ({ target }) => {
  if (target.classList?.contains("thumb")) target.style.backgroundPositionX = "";
});
