// What the bundler makes of the files that are not code.
declare module "*.odds" {
  const text: string;
  export default text;
}
declare module "*.css";

declare const MANUAL: { name: string; title: string; html: string }[];
