// A meta-analysis's studies as a sheet. After the label and the columns of their forms come further columns, which
// have `isFurther`. These are sent only once they have `isModerator` or `isCluster`, and the label may have the last.

import { filtered, listOf, memo, merged, picked, unlessEmpty } from "../core/json.js";
import { formOf, formsOf, named } from "../spec.js";
import { columnOf } from "../tables/grids.js";
import { freeColumn, rowsInUse, sheetOf, valueOf } from "../tables/sheet.js";

const STUDY = named("StudyEstimate");
export const FORMS = formsOf(STUDY);
const RESERVED = [...Object.keys(STUDY.properties), "effect", "heterogeneity"].map((key) => ({ key }));

export const furtherColumn = (name, columns) => ({ ...freeColumn(name, [...RESERVED, ...columns]), isFurther: true });

const ownColumns = (keys) => [...new Set(["label", ...keys])].map((key) => columnOf(key, STUDY.properties[key]));

export const blankSheet = (form) => sheetOf(ownColumns(form.required), []);

/** The one form that its columns make up, if there is just one. */
export function formIn({ columns }) {
  const forms = FORMS.filter(({ required }) => required.every((key) => columns.some((each) => each.key === key)));
  return forms.length === 1 ? forms[0] : undefined;
}

export function sheetOfStudies({ studies, moderators }) {
  const rows = listOf(studies);
  const forms = rows.length ? new Set(rows.map((row) => formOf(STUDY, row))) : [FORMS[0]];
  const given = [...new Set(rows.flatMap((row) => Object.keys(row).filter((key) => row[key] != null)))];
  const own = given.filter((key) => key in STUDY.properties && key !== "cluster");
  const columns = [
    ...ownColumns([...[...forms].flatMap(({ required }) => required), ...own]),
    ...listOf(moderators).map((key) => ({ key, label: key, isFurther: true, isModerator: true })),
  ];
  if (given.includes("cluster"))
    columns.push({ ...furtherColumn(STUDY.properties.cluster.title, columns), isCluster: true });
  return sheetOf(
    columns,
    rows.map((row) => columns.map(({ key, isCluster }) => row[isCluster ? "cluster" : key])),
  );
}

/** The fields of the data that a sheet stands for. */
export const fieldsOf = memo((sheet) => {
  const entriesOf = (cells) =>
    sheet.columns.flatMap(({ key, isFurther, isModerator, isCluster }, at) =>
      [(!isFurther || isModerator) && key, isCluster && "cluster"]
        .filter((name) => name && cells[at] != null)
        .map((name) => [name, valueOf(cells[at])]),
    );
  return {
    studies: rowsInUse(sheet).map((row) => Object.fromEntries(entriesOf(sheet.rows[row]))),
    moderators: unlessEmpty(sheet.columns.filter((each) => each.isModerator).map(({ key }) => key)),
  };
});

/** What says how to read a moderator goes with it. */
export function withSheet(data, sheet) {
  const fields = fieldsOf(sheet);
  const names = fields.moderators ?? [];
  const kept = (stated) => unlessEmpty(listOf(stated).filter((name) => names.includes(name)));
  const holds = (name, levels) =>
    names.includes(name) && fields.studies.every((each) => each[name] == null || levels.includes(String(each[name])));
  return merged(data, {
    ...fields,
    factors: kept(data.factors),
    covariates: kept(data.covariates),
    levels: unlessEmpty(filtered(data.levels, holds)),
  });
}

/** The sheet that the user has, if it still means these data. */
export const sheetAt = (place) =>
  place
    .within("studies")
    .draft("sheet", fieldsOf, { studies: [], ...picked(place.value, ["studies", "moderators"]) }) ??
  sheetOfStudies(place.value);
