/** One mark, in pixels. Which fields it has depends on its layer's kind. */
export type Mark = Record<string, any>;

/** Marks of one kind. Each other field is one value for all of them, or an array. */
export type Layer = { kind: string; id: string; count: number } & Record<string, any>;

/** A mark in the page: how it looks now, and where it is gliding from and to. */
export type Drawn = {
  node: SVGElement;
  layer: Layer;
  key: string;
  now: Mark;
  from: Mark;
  to: Mark;
  leaving: boolean;
};

export type Theme = { shapes: Record<string, number[][]>; widths: number[]; height: number };

/** Numbers stand for parts, which frames share. */
export type Frame = {
  caption: string;
  formula: string;
  legend: number;
  note: string;
  sides: { label: string; layers: number[] }[];
};

/** A step starts at `line` of the source. Its `words` are text and MathML by turns. */
export type Listing = {
  title: string;
  steps: { line: number; python: string[]; words: string[] }[];
};

export type Show = {
  phases: string[];
  names: string[];
  lines: number[][];
  frames: (Frame | undefined)[];
  parts: Record<string, any>;
};

/** What the reader did, to a control or in a picture. Positions are in that side's pixels. */
export type Action = {
  type:
    | "drag"
    | "drop"
    | "click"
    | "add"
    | "remove"
    | "slide"
    | "turn"
    | "press"
    | "open"
    | "task"
    | "show";
  name?: string;
  value?: unknown;
  text?: string;
  handle?: string;
  key?: string;
  panel?: string;
  link?: string;
  side?: number;
  x?: number;
  y?: number;
};

/** Each option is a value and what is shown for it. */
export type Control = {
  name: string;
  label: string;
  description?: string;
  kind: "slider" | "menu" | "switch" | "toggles" | "button" | "file" | "text";
  options: [any, string][];
  value: any;
};

export type Task = {
  id: string;
  say: string;
  ask: string;
  options: { text: string; isRight: boolean; why: string }[];
};

/** `said` is null unless the scene meets the task. A mark is its panel, handle and key. */
export type TaskState = { at: number; said: string | null; controls: string[]; marks: string[][] };

/** The part of anywidget's model that the player uses. */
export type Model = {
  get(name: string): any;
  widget_manager: { get_model(id: string): Promise<Model> };
  send(message: object): void;
  on(event: string, listener: (...values: any[]) => void): void;
  off(event: string, listener: (...values: any[]) => void): void;
};
