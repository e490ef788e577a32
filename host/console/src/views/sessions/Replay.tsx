import { Pause, Play, SkipForward, StepBack, StepForward } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { formatNumber, words } from "../../language";
import { IconButton } from "../../ui/Button";
import { Select } from "../../ui/Field";

const t = words(
  { play: "Replay", pause: "Pause", back: "Step back", on: "Step on", end: "Go to now", step: "Step", speed: "Speed" },
  { play: "回放", pause: "暂停", back: "上一步", on: "下一步", end: "回到现在", step: "步骤", speed: "速度" },
);

const STEP_MS = 900;
const SPEEDS = ["1", "4", "16"].map((speed) => [speed, `${speed}×`] as const);

interface Props {
  count: number;
  /** None is the present. */
  step: number | null;
  /** The step that is on the screen. Playing waits for it. */
  shown: number;
  onStep(step: number | null): void;
}

export function Replay({ count, step, shown, onStep }: Props) {
  const [wantsToPlay, setPlaying] = useState(false);
  const [speed, setSpeed] = useState("1");
  const [at, isPlaying] = [step ?? count, wantsToPlay && step !== null];
  const go = (to: number) => onStep(to >= count ? null : Math.max(1, to));
  const advance = useEffectEvent(() => go(at + 1));
  useEffect(() => {
    if (!isPlaying || shown !== at) return;
    const timer = setTimeout(advance, STEP_MS / Number(speed));
    return () => clearTimeout(timer);
  }, [isPlaying, shown, at, speed]);

  function seek(to: number) {
    setPlaying(false);
    go(to);
  }

  function play() {
    setPlaying(!isPlaying);
    go(step ?? 1);
  }

  return (
    <div className="sessions-replay row">
      <IconButton
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? t.pause : t.play}
        kind="primary"
        disabled={count < 2}
        onClick={play}
      />
      <IconButton icon={StepBack} label={t.back} disabled={at <= 1} onClick={() => seek(at - 1)} />
      <IconButton icon={StepForward} label={t.on} disabled={step === null} onClick={() => seek(at + 1)} />
      <input
        className="grow"
        type="range"
        aria-label={t.step}
        min={1}
        max={count}
        value={at}
        onChange={({ target }) => seek(target.valueAsNumber)}
      />
      <small>
        {formatNumber(at)} / {formatNumber(count)}
      </small>
      <Select label={t.speed} value={speed} options={SPEEDS} onChange={setSpeed} />
      <IconButton icon={SkipForward} label={t.end} disabled={step === null} onClick={() => seek(count)} />
    </div>
  );
}
