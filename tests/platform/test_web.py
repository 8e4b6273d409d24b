def test_admin_and_its_static_files_are_served_with_debug_off(admin_client, settings):
    assert not settings.DEBUG
    assert admin_client.get("/", follow=True).redirect_chain == [("/admin/", 302)]
    assert admin_client.get("/static/admin/css/base.css").status_code == 200
