// Written by scripts/log_types.py from agent/conversation/log.py. Do not edit.
export type Settings = {
  mode: string;
  wait_ms: number;
  turn_detection: string;
  max_wait_ms: number;
  draft_on: string;
  max_drafts: number;
  lookahead: string;
  llm_delay_ms: number;
  input_price: number;
  output_price: number;
  tts_price: number;
  rag: string;
  min_confidence: number;
  typed_wait_factor: number;
};
export type Header = {
  type: string;
  seq: number;
  t_ms: number;
};
export type Source = {
  name: string;
  version?: string;
  words?: boolean;
  options?: Record<string, any>;
};
export type Prediction = {
  heard: string;
  confidence: number;
  source: string;
};
export type Figures = {
  gap_ms: number | null;
  saved_ms: number;
  drafts: number;
  used_requests: number;
  used_tokens: number;
  used_tts_characters: number;
  used_prompt_tokens: number;
  used_cost: number | null;
  used_cost_estimated: boolean;
  wasted_requests: number;
  wasted_tokens: number;
  wasted_tts_characters: number;
  wasted_prompt_tokens: number;
  wasted_cost: number | null;
  wasted_cost_estimated: boolean;
  wasted_calls: number;
  predictions: number;
  prediction_hits: number;
  prediction_saved_ms: number;
  prediction_wasted_tokens: number;
  missed_ms: number;
  reused_tokens: number;
  reused_tts_characters: number;
};
export type GuessedToken = {
  text: string;
  parent: number | null;
  chance: number;
  accepted: boolean;
};
export type Pass = {
  generated: string;
  guesses: GuessedToken[];
};
export type Hypothesis = {
  text: string;
  acoustic: number;
  fused: number;
  rank: number;
  was: number;
};
export type ScoringCall = {
  at_ms: number;
  hypotheses: Hypothesis[];
};
export type Beam = {
  greedy: string;
  text: string;
  first: number;
  lm_calls: number;
  lm_scored: number;
  calls: ScoringCall[];
};
export type Passage = {
  source: string;
  title: string;
  text: string;
};
export type AnswerDraft = {
  rationale: string;
  answer: string;
  scores: Record<string, number>;
  passage?: number;
  span?: number[];
  quote?: number[];
};
export type Findings = {
  passages: Passage[];
  drafts: AnswerDraft[];
  method: "speculative" | "standard";
  clusters: number[][];
  subsets: number[][];
  winner: number | null;
  cited: number | null;
  nearest?: number;
  asked?: string;
};
export type TurnFigures = {
  turn: number;
  gap_ms: number | null;
  saved_ms: number;
  drafts: number;
  used_requests: number;
  used_tokens: number;
  used_tts_characters: number;
  used_prompt_tokens: number;
  used_cost: number | null;
  used_cost_estimated: boolean;
  wasted_requests: number;
  wasted_tokens: number;
  wasted_tts_characters: number;
  wasted_prompt_tokens: number;
  wasted_cost: number | null;
  wasted_cost_estimated: boolean;
  wasted_calls: number;
  predictions: number;
  prediction_hits: number;
  prediction_saved_ms: number;
  prediction_wasted_tokens: number;
  missed_ms: number;
  reused_tokens: number;
  reused_tts_characters: number;
  gap_parts?: Record<string, any>[];
};
export type Bodies = {
  ready: {
    format: number;
    settings: Settings;
    language: string;
    persona?: string;
    engines?: Record<string, string>;
    simulated?: boolean;
    title?: string;
    source?: Source;
  };
  settings_changed: {
    settings: Settings;
  };
  note_added: {
    text: string;
  };
  tools_changed: {
    tools: string[];
  };
  documents_changed: {};
  records_changed: {};
  levels: {
    source: string;
    at_ms: number;
    step_ms: number;
    levels: number[];
  };
  speech_started: {
    stretch: number;
    at_ms: number;
    typed?: boolean;
  };
  speech_ended: {
    stretch: number;
    at_ms: number;
  };
  transcript: {
    stretch: number;
    text: string;
    final: boolean;
    aside: string | null;
  };
  wait_started: {
    turn: number;
    from_ms: number;
    until_ms: number;
    cue: string | null;
    confidence?: number;
    reasons?: ("words_complete" | "words_unfinished" | "answers_question" | "awaits_answer" | "voice_falls" | "voice_holds" | "detector_ends" | "detector_holds")[];
  };
  draft_started: {
    reply: number;
    turn: number;
    text: string;
    prediction?: Prediction;
    ahead?: boolean;
    repairs?: number;
  };
  draft_promoted: {
    reply: number;
  };
  draft_skipped: {
    reason: "off" | "late_transcript" | "budget" | "rate_limit";
  };
  draft_ready: {
    reply: number;
  };
  draft_kept: {
    reply: number;
  };
  draft_discarded: {
    reply: number;
    reason: string;
    words: string;
  };
  turn_confirmed: {
    turn: number;
    reply: number;
    text: string;
    end_ms: number;
  };
  turn_continued: {
    turn: number;
  };
  llm_requested: {
    request: number;
    reply: number;
    hidden: boolean;
    repairs?: number;
  };
  llm_token: {
    request: number;
    text: string;
  };
  llm_ended: {
    request: number;
    outcome: "finished" | "cancelled" | "failed";
  };
  tts_requested: {
    request: number;
    reply: number;
    text: string;
    hidden: boolean;
    characters?: number;
  };
  tts_reused: {
    request: number;
    reply: number;
  };
  tts_ready: {
    request: number;
  };
  tts_ended: {
    request: number;
    outcome: "finished" | "cancelled" | "failed";
  };
  tool_proposed: {
    call: number;
    reply: number;
    held: boolean;
    name: string;
    arguments: Record<string, any>;
    mark?: string;
  };
  tool_started: {
    call: number;
    name: string;
    arguments: Record<string, any>;
    hidden?: boolean;
  };
  tool_kept: {
    call: number;
  };
  tool_expected: {
    call: number;
    text: string;
  };
  tool_shared: {
    call: number;
    run: number;
  };
  tool_finished: {
    call: number;
    text: string;
    failed: boolean;
    row?: number;
  };
  tool_discarded: {
    call: number;
  };
  follow_up_discarded: {
    reply: number;
    requests: number[];
    characters: number;
  };
  playback: {
    reply: number;
    action: "start" | "duck" | "pause" | "resume" | "flush";
  };
  chunk_started: {
    reply: number;
    request: number;
    at_ms: number;
  };
  word_played: {
    reply: number;
    characters: number;
  };
  chunk_finished: {
    reply: number;
    request: number;
  };
  reply_finished: {
    reply: number;
    text: string;
    heard: string;
    outcome: "played" | "interrupted" | "dropped" | "failed" | "closed";
  };
  ledger: {
    turn: TurnFigures;
    total: Figures;
  };
  trace: {
    request: number | null;
    stretch?: number;
    kind: string;
    details: Record<string, any>;
  };
  notice: {
    kind: "late_transcript" | "drafting_rests";
    ms: number;
  };
  error: {
    message: string;
  };
};
export type EntryOf<T extends keyof Bodies> = Header & { type: T } & Bodies[T];
export type Entry = { [T in keyof Bodies]: EntryOf<T> }[keyof Bodies];
