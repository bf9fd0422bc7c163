/** The browsers that are signed in. */

import { useQuery } from '@tanstack/react-query';
import { Fragment } from 'react';
import { squad } from '../../data/squad.ts';
import { AskFirst } from '../../ui/action.tsx';
import { dayAndTime } from '../../ui/format.ts';
import { Icon } from '../../ui/icon.tsx';
import { Words } from '../../ui/notice.tsx';
import { Empty, Facts, Page, UnreadPage } from '../../ui/page.tsx';
import { When } from '../../ui/time.tsx';
import { tell } from '../../ui/toasts.tsx';

export function BrowsersScreen() {
  const query = useQuery({ queryKey: ['browsers'], queryFn: () => squad.browsers() });
  if (!query.data) return <UnreadPage title="Browsers" query={query} />;
  const { browsers } = query.data;
  async function signOut(id: string, isThisOne: boolean) {
    await squad.signOut(id);
    if (isThisOne) location.assign('/');
    else tell('Signed it out.');
  }
  return (
    <Page title="Browsers" facts={['Each of these can run code as you.']}>
      {browsers.length === 0 && <Empty icon="device" title="No browser is signed in" />}
      <ul className="rows">
        {browsers.map(({ id, name, current, signed_in_at, last_seen_at }) => (
          <li key={id} className="row browser">
            <Icon name="device" />
            <div className="grow">
              <strong>{name}</strong> {current && <span className="tag">This one</span>}
              <Facts
                items={[
                  `Signed in ${dayAndTime(signed_in_at)}`,
                  <Fragment key="seen">
                    Seen <When at={last_seen_at} />
                  </Fragment>,
                ]}
              />
            </div>
            <AskFirst
              label="Sign out"
              title={`Sign out ${current ? 'this browser' : name}?`}
              verb="Sign out"
              isDestructive
              run={() => signOut(id, current)}
            >
              <p>It needs a new link to get in again.</p>
            </AskFirst>
          </li>
        ))}
      </ul>
      <p className="muted">
        <Words>`squad web` signs in another browser, and `squad web --phone` a phone.</Words>
      </p>
    </Page>
  );
}
