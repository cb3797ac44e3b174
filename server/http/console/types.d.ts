// The server's JSON, as far as the console reads it. 64-bit integers arrive as strings.

interface Size { width: number; height: number }
interface Box extends Size { x: number; y: number }
interface Detection { box: Box; label: string; score: number; neighbors: number }
interface MarginMap extends Size { values: string; threshold: number; lowest: number }
interface Detections extends Size { detections: Detection[]; margin_maps?: MarginMap[] }

interface Model {
  name: string;
  version: number;
  aliases: string[];
  label: string;
  features: string;
  window: Size;
  stages: number;
  trees: number;
  min_score?: number;
  size_bytes: string;
  create_time?: string;
  job: string;
  partial: boolean;
}

interface OperatingPoint {
  threshold: number;
  precision: number;
  recall: number;
  f1: number;
  false_alarms_per_image: number;
}

interface Figures {
  images: number;
  objects: number;
  average_precision: number;
  equal_error_recall: number;
  best_f1?: OperatingPoint;
  curve: OperatingPoint[];
}

interface Measurement { figures: Figures; job: string; dataset: string; held_back: boolean }

interface Dataset {
  name: string;
  files: string;
  objects: string;
  size_bytes: string;
  create_time: string;
}

interface Stage {
  positives_kept: number;
  negatives: number;
  acceptance_ratio: number;
  rounds: { hit_rate: number; false_alarm_rate: number }[];
  seconds: number;
}

interface Job {
  name: string;
  model: string;
  dataset: string;
  state: string;
  result: string;
  error: string;
  create_time: string;
  start_time?: string;
  end_time?: string;
  progress?: { phase: string; stage: number; done: string; total: string; seconds_left?: number };
  report?: {
    settings?: { features: string; window?: Size; stages?: number };
    examples: number;
    backgrounds: number;
    stages: Stage[];
    warnings: string[];
    stop_message: string;
    held_back?: Figures;
  };
  evaluation_report?: { model: string; figures?: Figures; warnings: string[] };
}

// What an element can hold. A string is always text, never markup.
type Content = Node | string | false | undefined | Content[];

// Fills `root`. `signal` is aborted when the user leaves the view.
type View = (root: HTMLElement, name: string, signal: AbortSignal) => Promise<void>;
