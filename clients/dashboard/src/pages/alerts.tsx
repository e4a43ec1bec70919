import { ListFilters, useListFilters } from "../people/list_filters";
import { AlertList } from "../ui/alert_list";
import { Chips } from "../ui/forms";
import { useRoute, useTitle } from "../ui/route";

const categories = {
  safety: "ALERT_CATEGORY_SAFETY",
  routine: "ALERT_CATEGORY_BEHAVIOUR",
  equipment: "ALERT_CATEGORY_EQUIPMENT",
} as const;

export function AlertsPage() {
  useTitle("Alerts");
  const { parameters, change } = useRoute();
  const { category = "", past } = parameters;
  const { fields, isNarrowed } = useListFilters();
  const none = past ? "No alerts have been raised" : "No alerts are open";
  return (
    <>
      <header class="page-head">
        <h1>Alerts</h1>
        <p class="lede">The newest come first. Dates and times are in each home’s zone.</p>
      </header>
      <div class="card">
        <div class="spread">
          <Chips
            label="Category"
            value={category}
            onChange={(category) => change({ category })}
            choices={[
              ["", "All"],
              ["safety", "Safety"],
              ["routine", "Routine"],
              ["equipment", "Equipment"],
            ]}
          />
          <label class="inline">
            <input
              type="checkbox"
              checked={!!past}
              onChange={() => change({ past: past ? "" : "1" })}
            />
            Include those that are closed or over
          </label>
        </div>
        <ListFilters />
        <AlertList
          request={{
            ...fields,
            category: categories[category as keyof typeof categories],
            activeOnly: !past,
            pageSize: 20,
          }}
          none={isNarrowed ? `${none} that match` : none}
        />
      </div>
    </>
  );
}
