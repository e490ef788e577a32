/** A sentence of ours or of the server's, with what is between backticks as code. */
export function Prose({ children }: { children: string }) {
  const pieces = children.split(/`([^`]+)`/);
  return (
    <p className="prose">{pieces.map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</p>
  );
}
