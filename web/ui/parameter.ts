import { useSearchParams } from 'wouter';
/** A part of the view's state that lives in its address. `usual` is left out of that. */
export function useParameter<Value extends string>(name: string, usual: Value, allowed?: readonly string[]) {
  const [parameters, setParameters] = useSearchParams();
  const given = parameters.get(name);
  const set = (value: Value) =>
    setParameters(
      (earlier) => {
        const next = new URLSearchParams(earlier);
        if (value === usual) next.delete(name);
        else next.set(name, value);
        return next;
      },
      { replace: true },
    );
  return [(given === null || allowed?.includes(given) === false ? usual : given) as Value, set] as const;
}
