from tests.admin.sample import every_page, url


def test_every_page_opens(admin_client, depot):
    pages = [*every_page(), url(depot.fact), url(depot.observation), url(depot.bank, "playground")]
    assert {page: admin_client.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
