import { useMutation } from "@tanstack/react-query";
import { toast } from "../ui/Toasts";
import { reads } from "./reads";

/** Something that a person does. A failure is shown as a toast, and success refreshes what is on the page. */
export function useAction<Input = void, Output = unknown>(act: (input: Input) => Promise<Output>) {
  return useMutation({
    mutationFn: act,
    onSuccess: () => void reads.invalidateQueries(),
    onError: (error) => toast(error.message, "danger"),
  });
}
