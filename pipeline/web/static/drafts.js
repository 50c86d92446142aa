// The tab remembers its last address in the console, what was typed at each address, and the queries that it has left.

const KEPT = 30;

const recalled = () => ({ last: {}, drafts: [], recent: [], ...JSON.parse(sessionStorage.console ?? "{}") });
const store = (values) => { sessionStorage.console = JSON.stringify({ ...recalled(), ...values }); };
export const isAt = ({ language, text }) => (each) => each.language === language && each.text === text;
export const draftAt = (place) => recalled().drafts.find(isAt(place))?.typed;
export const addRecent = (query) => store({ recent: [query, ...recalled().recent.filter((each) => !isAt(query)(each))].slice(0, KEPT) });

export function setDraft(place, typed) {
  const others = recalled().drafts.filter((each) => !isAt(place)(each));
  store({ drafts: (typed === null ? others : [{ ...place, typed }, ...others]).slice(0, KEPT) });
}

export const lastQuery = () => recalled().last;
export const setLastQuery = (last) => store({ last });
export const recentQueries = () => recalled().recent;
