/** Hints on what a model suits: Squad's own, with the user's laid over them. */
import { z } from 'zod';
import { count, matchesGlob } from '../../base/index.ts';

const phrases = z.array(z.string().max(200)).max(20).optional();

const hints = z.object({
  summary: z.string().max(500).optional(),
  strengths: phrases,
  weaknesses: phrases,
  recommended_for: phrases,
  avoid_for: phrases,
  cost_tier: z.enum(['low', 'medium', 'high', 'unknown']).optional(),
  latency_tier: z.enum(['fast', 'medium', 'slow', 'unknown']).optional(),
  priority: count.refine((value) => value <= 100, 'must be from 0 to 100').optional(),
});

const routingProfile = hints.extend({ effort_profiles: z.record(z.string(), hints).optional() });

/** From a model's id, in which `*` matches anything, to its hints. */
export const routingProfiles = z.record(z.string().max(200), routingProfile);

export type RoutingProfile = z.output<typeof routingProfile>;
export type RoutingProfiles = z.output<typeof routingProfiles>;

/** Field by field, and effort by effort. A list replaces the earlier one. */
export function overlay(under: RoutingProfile, over: RoutingProfile): RoutingProfile {
  const merged = { ...under, ...over };
  if (!under.effort_profiles || !over.effort_profiles) return merged;
  const efforts = Object.keys({ ...under.effort_profiles, ...over.effort_profiles });
  const both = efforts.map((name) => [name, { ...under.effort_profiles?.[name], ...over.effort_profiles?.[name] }]);
  return { ...merged, effort_profiles: Object.fromEntries(both) };
}

/** The most general first, so that the most specific wins. */
function matching(profiles: RoutingProfiles, modelId: string): RoutingProfile[] {
  const literals = (pattern: string) => pattern.replaceAll('*', '').length;
  return Object.entries(profiles)
    .filter(([pattern]) => matchesGlob(modelId.toLowerCase(), pattern.toLowerCase()))
    .sort(([a], [b]) => literals(a) - literals(b) || b.length - a.length || a.localeCompare(b))
    .map(([, profile]) => profile);
}

export function routingOf(modelId: string, official: RoutingProfiles, own: RoutingProfiles = {}) {
  const [fromSquad, fromUser] = [matching(official, modelId), matching(own, modelId)];
  if (fromSquad.length + fromUser.length === 0) return undefined;
  const source = fromUser.length === 0 ? 'official_default' : fromSquad.length === 0 ? 'user_override' : 'merged';
  return { ...[...fromSquad, ...fromUser].reduce(overlay, {}), source };
}
