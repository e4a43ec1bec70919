import { Field, type Values } from "../ui/forms";

export function PhoneLinks({ phones }: { phones: string[] }) {
  return phones.map((phone) => (
    <a key={phone} href={`tel:${phone}`}>
      {phone}
    </a>
  ));
}

export function PhonesField({ phones = [] }: { phones?: string[] }) {
  return (
    <Field label="Phone numbers" hint="In the order to try, with commas between them.">
      <input name="phones" defaultValue={phones.join(", ")} />
    </Field>
  );
}

export function phonesOf(values: Values) {
  return values("phones")
    .split(/[,;]/)
    .map((phone) => phone.trim())
    .filter(Boolean);
}
