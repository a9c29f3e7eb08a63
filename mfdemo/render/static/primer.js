// Does nothing. React holds back a page's first component for up to 0.3 s, so this one goes first.
export default () => {};
