/** Every view, by its address. Only the inbox is in the first load. */

import { lazy } from 'react';
import { Link, Route, Switch } from 'wouter';
import { InboxScreen } from './screens/inbox/inbox.tsx';
import { Shell } from './shell/shell.tsx';
import { Empty, Page } from './ui/page.tsx';

const JobsScreen = lazy(async () => ({ default: (await import('./screens/jobs/jobs.tsx')).JobsScreen }));
const JobScreen = lazy(async () => ({ default: (await import('./screens/jobs/job.tsx')).JobScreen }));
const SubagentScreen = lazy(async () => ({
  default: (await import('./screens/subagent/subagent.tsx')).SubagentScreen,
}));
const WorktreeReview = lazy(async () => ({ default: (await import('./screens/review/worktree.tsx')).WorktreeReview }));
const TaskReview = lazy(async () => ({ default: (await import('./screens/review/task.tsx')).TaskReview }));
const PlanReview = lazy(async () => ({ default: (await import('./screens/review/plan.tsx')).PlanReview }));
const CompareScreen = lazy(async () => ({ default: (await import('./screens/compare/compare.tsx')).CompareScreen }));
const PlansScreen = lazy(async () => ({ default: (await import('./screens/plans/plans.tsx')).PlansScreen }));
const PlanScreen = lazy(async () => ({ default: (await import('./screens/plans/plan.tsx')).PlanScreen }));
const RunScreen = lazy(async () => ({ default: (await import('./screens/run/run.tsx')).RunScreen }));
const StartScreen = lazy(async () => ({ default: (await import('./screens/start/start.tsx')).StartScreen }));
const SchedulesScreen = lazy(async () => ({
  default: (await import('./screens/schedules/schedules.tsx')).SchedulesScreen,
}));
const ScheduleScreen = lazy(async () => ({
  default: (await import('./screens/schedules/schedule.tsx')).ScheduleScreen,
}));
const UsageScreen = lazy(async () => ({ default: (await import('./screens/usage/usage.tsx')).UsageScreen }));
const BrowsersScreen = lazy(async () => ({
  default: (await import('./screens/browsers/browsers.tsx')).BrowsersScreen,
}));

export function App() {
  return (
    <Shell>
      <Switch>
        <Route path="/" component={InboxScreen} />
        <Route path="/jobs" component={JobsScreen} />
        <Route path="/jobs/:id">{({ id }) => <JobScreen id={id} />}</Route>
        <Route path="/jobs/:id/details">{({ id }) => <JobScreen id={id} stays />}</Route>
        <Route path="/subagents/:id">{({ id }) => <SubagentScreen id={id} />}</Route>
        <Route path="/subagents/:id/review">{({ id }) => <WorktreeReview id={id} />}</Route>
        <Route path="/subagents/:id/compare">{({ id }) => <CompareScreen id={id} />}</Route>
        <Route path="/plans" component={PlansScreen} />
        <Route path="/plans/:id">{({ id }) => <PlanScreen id={id} />}</Route>
        <Route path="/plans/:id/review">{({ id }) => <PlanReview id={id} />}</Route>
        <Route path="/plans/:id/tasks/:task">{({ id, task }) => <TaskReview planId={id} id={task} />}</Route>
        <Route path="/runs/:id">{({ id }) => <RunScreen id={id} />}</Route>
        <Route path="/start" component={StartScreen} />
        <Route path="/schedules" component={SchedulesScreen} />
        <Route path="/schedules/:id">{({ id }) => <ScheduleScreen id={id} />}</Route>
        <Route path="/usage" component={UsageScreen} />
        <Route path="/browsers" component={BrowsersScreen} />
        <Route>
          <Page title="Not found">
            <Empty icon="question" title="There is no such view">
              <Link href="/">Go to the inbox</Link>
            </Empty>
          </Page>
        </Route>
      </Switch>
    </Shell>
  );
}
