// The form's contents and any unanswered submission, kept in this tab so that a reload loses neither.

function attempt(action) {
  try {
    return action();
  } catch {
    return null; // storage may be full or switched off
  }
}

export const remember = (name, value) => attempt(() => sessionStorage.setItem(name, JSON.stringify(value)));
export const recall = (name) => attempt(() => JSON.parse(sessionStorage.getItem(name)));
