// node zigbee_models.js FOLDER
//
// Prints a line for each model in the converters installed in FOLDER that has a field which Hearth
// should read: its entry in the hub's list of devices, and for each such field a report with it off
// and one with it on. The reports are what the model's own converters make of standard radio
// messages. Where none of those moves the field, they are made from the values that it declares.
import { Buffer } from "node:buffer";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import process from "node:process";

const require = createRequire(resolve(process.argv[2], "package.json"));
const converters = require("zigbee-herdsman-converters");
const definitions = require("zigbee-herdsman-converters/devices/index").default;
const quiet = () => {};
converters.setLogger({ debug: quiet, info: quiet, warning: quiet, error: quiet });
process.on("unhandledRejection", quiet);

// The right answers, kept apart from how the bridge decides. No role means no activation.
const MOVEMENT = ["motion", "presence"];
const STATES = [
  [/^(occupancy(_alarm_1)?|presence)$/, MOVEMENT],
  [/^(presence_state|(human_)?motion_state|movement)$/, ["presence"]],
  [/^(contact(_alarm_1)?|garage_door_contact|door_state|opening_state)$/, ["contact"]],
  [/^pressure_state$/, ["bed"]],
  [/^smoke(_alarm_1|_state)?$/, ["smoke"]],
  [/^carbon_monoxide(_alarm_1)?$/, ["carbon-monoxide"]],
  [/^gas(_alarm_1|_sensor_state)?$/, ["gas"]],
  [/^water_leak(_alarm_1|age_state)?$/, ["water"]],
  [/^fall(_down)?_status$/, ["fall"]],
  [/^sos(_alarm)?$/, ["call-button"]],
];
const ON =
  /^(presence|motion|active|movement|large(_movement)?|open|sit|alarm|fall(_alarm)?|.*_yes)$/i;
const OFF = /^(none|normal|closed|no_presence|.*_no)$/i;

function expectation(expose, model, exposes) {
  const { name, type, values = [] } = expose;
  const has = (test) => exposes.some(test);
  const isThermostat = has((e) => e.type === "climate");
  const isMeter = has((e) => e.name === "power" && e.type === "numeric");
  if (type === "numeric") {
    if (!["temperature", "humidity", "power"].includes(name) || expose.access & 2) return;
    if (name === "temperature" && isMeter) return;
    if (name === "power" && (isThermostat || has((e) => e.type === "light"))) return;
    return { roles: [name], number: true };
  }
  if (name === "action" && type === "enum") {
    if (has((e) => /^(smoke|gas|carbon_monoxide|water_leak)/.test(e.name))) return;
    const call = values.find((value) => /^(emergency|panic|sos)$/.test(value));
    const isCall = call || /sos|panic|emergency/i.test(model.description);
    const click = call ?? values.find((value) => !/^(off|wakeup|heartbeat)$/.test(value));
    return click && { roles: [isCall ? "call-button" : ""], on: click, off: undefined };
  }
  let roles = STATES.find(([pattern]) => pattern.test(name))?.[1];
  if (!roles || (expose.access & 2 && name !== "contact")) return;
  if (/\bbed\b|sleeping/i.test(model.description)) roles = ["bed"];
  if (isThermostat || model.options?.some((option) => option.name === "presence_timeout"))
    roles = [];
  // The zone's alarm, which is an opening, is converted to false.
  if (name === "contact_alarm_1") return { roles, on: false, off: true };
  if (type === "binary") return { roles, on: expose.value_on, off: expose.value_off };
  return { roles, on: values.find((v) => ON.test(v)), off: values.find((v) => OFF.test(v)) };
}

function* radioMessages(model) {
  for (const status of [0, 1, 2, 3]) {
    yield ["ssIasZone", "commandStatusChangeNotification", { zonestatus: status }];
    yield ["ssIasZone", "attributeReport", { zoneStatus: status }];
  }
  for (const value of [0, 1]) {
    yield ["msOccupancySensing", "attributeReport", { occupancy: value }];
    yield ["genOnOff", "attributeReport", { onOff: value }];
    yield ["genBinaryInput", "attributeReport", { presentValue: value }];
    yield ["genMultistateInput", "attributeReport", { presentValue: value + 1 }];
    yield ["genOnOff", "commandTuyaAction", { value }];
  }
  for (const command of ["commandOn", "commandOff", "commandToggle"])
    yield ["genOnOff", command, {}];
  yield ["genOnOff", "commandOnWithTimedOff", { ctrlbits: 0, ontime: 1800 }];
  yield ["ssIasAce", "commandEmergency", {}];
  yield ["ssIasAce", "commandPanic", {}];
  yield ["msTemperatureMeasurement", "attributeReport", { measuredValue: 2150 }];
  yield ["msRelativeHumidity", "attributeReport", { measuredValue: 4500 }];
  yield ["haElectricalMeasurement", "attributeReport", { activePower: 40 }];
  yield ["seMetering", "attributeReport", { instantaneousDemand: 40 }];
  for (const [dp] of model.meta?.tuyaDatapoints ?? []) {
    const values = [0, 1].map((value) => [1, value]).concat([0, 1, 2, 3, 4, 40].map((v) => [4, v]));
    for (const [datatype, value] of values) {
      const dpValues = [{ dp, datatype, data: Buffer.from([value]) }];
      yield ["manuSpecificTuya", "commandDataReport", { dpValues }];
    }
  }
}

let sequence = 0;
async function reportsOf(model, ieeeAddr) {
  const endpoint = { ID: 1, deviceIeeeAddress: ieeeAddr, getClusterAttributeValue: () => 1 };
  const device = { ieeeAddr, endpoints: [endpoint], getEndpoint: () => endpoint, meta: {} };
  endpoint.getDevice = () => device;
  const reports = [];
  for (const [cluster, type, data] of radioMessages(model)) {
    const meta = { zclTransactionSequenceNumber: ++sequence };
    const message = { cluster, type, data: { ...data, seq: sequence }, endpoint, device, meta };
    const report = {};
    for (const converter of model.fromZigbee) {
      if (converter.cluster !== cluster || ![converter.type].flat().includes(type)) continue;
      try {
        const context = { device, state: {}, deviceExposesChanged: quiet };
        Object.assign(report, await converter.convert(model, message, quiet, {}, context));
      } catch {
        // It needs more of a device than this.
      }
    }
    reports.push(report);
  }
  return reports;
}

for (const [index, definition] of definitions.entries()) {
  const model = converters.prepareDefinition(definition);
  const exposes =
    typeof model.exposes === "function"
      ? model.exposes({ isDummyDevice: true }, {})
      : model.exposes;
  const address = `0x${String(index).padStart(16, "0")}`;
  const fields = [];
  let reports;
  for (const expose of exposes) {
    const expected = expose.access & 1 && expectation(expose, model, exposes);
    if (!expected) continue;
    reports ??= await reportsOf(model, address);
    const { name, property } = expose;
    const isOn = (value) =>
      expected.number ? Number.isFinite(value) && value > 0 && value < 100 : value === expected.on;
    const converted = reports.find((report) => isOn(report[property]));
    const on = converted ?? { [property]: expected.on ?? 21 };
    const offs = reports.filter((report) => report[property] === expected.off);
    const off = expected.off === undefined ? {} : (offs[0] ?? { [property]: expected.off });
    const field = { name, roles: expected.roles, on, off, converted: Boolean(converted) };
    if (expected.number) field.number = on[property] * (expose.unit === "kW" ? 1000 : 1);
    fields.push(field);
  }
  if (fields.length === 0) continue;
  const { description, options } = model;
  const entry = {
    ieee_address: address,
    friendly_name: "7",
    definition: { model: model.model, description, exposes, options },
  };
  await new Promise((done) => process.stdout.write(`${JSON.stringify({ entry, fields })}\n`, done));
}
// The converters leave timers running.
process.exit(0);
