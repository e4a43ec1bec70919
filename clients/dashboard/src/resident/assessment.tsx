import { useState } from "preact/hooks";
import { call } from "../api/client";
import { useCall } from "../api/query";
import { useCaller } from "../api/session";
import type { Answer, Resident } from "../api/types";
import { AssessmentSheet, Signed } from "../assessment/sheet";
import { DateChooser, Field, Form, type Values } from "../ui/forms";
import { Loaded } from "../ui/layout";
import { useRoute } from "../ui/route";
import { useAssessedDays } from "./choosers";

type Conclusions = Answer<"SetConclusions">;

/** A box prints only what fits in it, so paper gets the text itself, saved or not. */
function ConclusionsForm({ resident, loaded }: { resident: Resident; loaded: Conclusions }) {
  const [saved, setSaved] = useState(loaded);
  const [typed, setTyped] = useState(saved.text);
  const save = async (values: Values) => {
    const { startDate, endDate, etag } = saved;
    const request = { resident: resident.id, startDate, endDate, etag, text: values("text") };
    setSaved(await call("SetConclusions", request));
  };
  return (
    <div class="stack tight">
      <div class="on-screen">
        <Form id="conclusions" submit="Save the conclusions" done="Saved." onSubmit={save}>
          <Field label="Your conclusions" hint="They are kept with this period’s dates.">
            <textarea
              name="text"
              rows={8}
              defaultValue={saved.text}
              onInput={({ currentTarget }) => setTyped(currentTarget.value)}
            />
          </Field>
        </Form>
      </div>
      <p class="on-paper concluded">{typed}</p>
      {typed === saved.text && <Signed conclusions={saved} zone={resident.timezone} />}
    </div>
  );
}

export function AssessmentTab({ resident }: { resident: Resident }) {
  const { mayAct } = useCaller();
  const { parameters, change } = useRoute();
  const [days, lengthChooser] = useAssessedDays();
  const query = useCall("GetAssessment", { resident: resident.id, endDate: parameters.date, days });
  const loaded = query.data?.conclusions;
  const editor = mayAct && loaded && (
    <ConclusionsForm key={loaded.startDate + loaded.endDate} {...{ resident, loaded }} />
  );
  return (
    <>
      <div class="tools">
        {lengthChooser}
        <DateChooser
          label="Up to"
          value={parameters.date ?? query.data?.endDate ?? ""}
          onChange={(date) => change({ date })}
        />
      </div>
      <Loaded query={query}>
        {(assessment) => (
          <AssessmentSheet {...{ resident, assessment }} editor={editor || undefined} />
        )}
      </Loaded>
    </>
  );
}
